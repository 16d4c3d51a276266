"""The project file. docs/projects.md describes the format."""
