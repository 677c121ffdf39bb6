"""The pages. Each module holds one group of pages and their URLs."""
