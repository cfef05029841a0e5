"""Generated from proto/ by scripts/generate-proto."""
