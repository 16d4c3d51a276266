"""The process, the main window and its menus."""
