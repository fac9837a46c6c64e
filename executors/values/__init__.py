"""Numbers, dates, text and units."""
