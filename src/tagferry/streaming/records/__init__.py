"""Records with one text field each. A module per format reads them and adds fields to them."""
