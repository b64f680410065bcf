"""The trusted side: sessions, the purity contract and prefetching."""
