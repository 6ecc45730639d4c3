"""The peers' settings. Steps are by the number of labels."""

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
INVERSE_PENALTY = 3  # scikit-learn's C: the best of 1, 3, 10 and 30 on the tuning half
BATCH = 16
SETFIT_RATE = 5e-5
SETFIT_STEPS = {50: 30, 200: 80, 1000: 160, 5000: 400}
FINE_TUNING_RATE = 1e-4
FINE_TUNING_STEPS = {50: 48, 200: 104, 1000: 252, 5000: 939}  # 12, 8, 4 and 3 epochs
