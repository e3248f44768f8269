"""`goodtok adapt`: a study that gives an existing model more entries, beside a control."""
