"""Double-Action Q-learning (Ngai and Yung, 2005): the paper's results, beside ours."""
