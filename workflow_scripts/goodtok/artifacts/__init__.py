"""Tables, figures and pages. Each module of paper/ and extra/ says what one needs, computes it and draws it.

Such a module imports matplotlib and scipy only inside its functions, since the rules import it too.
"""
