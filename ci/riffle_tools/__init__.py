"""The programs behind ci/ageing, ci/corpus, ci/coverage and ci/mutate."""
