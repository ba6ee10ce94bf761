"""Reading the entries at one moment: filters, rows and the links between them."""
