"""The paper's claims: `definitions` lists them, and `rules` turns estimates into statuses.

The other modules evaluate the claims of one topic each. Only the paper's own datasets count.
"""
