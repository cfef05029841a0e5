"""The gRPC gateway. It holds no corpus: it validates, routes and waits."""
