"""The route of `auto` for tall tables: boosting with a price on each new column, and a test of what it leaves."""
