"""pyqtgraph figures, for the window and for export."""
