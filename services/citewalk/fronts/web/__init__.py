"""The page, and the HTTP routes through which it asks the gateway."""
