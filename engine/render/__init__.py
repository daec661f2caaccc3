"""Results as HTML, pictures, tables and workbooks."""
