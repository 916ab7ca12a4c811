"""The filters between the learners, which give each candidate its verdict."""
