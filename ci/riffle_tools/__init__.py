"""The programs behind ci/nightly, ci/corpus, ci/coverage and ci/mutate."""
