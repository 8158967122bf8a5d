"""Training that happens elsewhere: noting its steps without disturbing it, and scoring them afterwards."""
