"""`harness compare`: model selection on a user's table. `workflow` lists the steps."""
