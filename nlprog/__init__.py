"""Learn to turn questions about tables into programs and SQL, from answers alone."""
