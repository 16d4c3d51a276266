"""rules.json. docs/rules.md describes the format."""
