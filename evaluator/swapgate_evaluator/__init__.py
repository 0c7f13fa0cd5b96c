"""The evaluator: cluster, draft, replay, judge, gate and sign."""
