"""The local web app of `tagferry review`: a JSON API over `ReviewSession`, and its front end."""
