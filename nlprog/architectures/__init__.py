"""Four optional additions to the policy, from the 2016 literature. Other packages use `config` and `extras` alone."""
