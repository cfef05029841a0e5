"""A seeded generator of corpora that grow over time, with topics and heavy tails."""
