"""Who is compared, who won, with what caveats, and the page that says so."""
