"""The requests and results of the operations and jobs. They mirror proto/."""
