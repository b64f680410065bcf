def extrapolation_split(years, last_train_year):
    train = [year for year in years if year <= last_train_year]
    val = [year for year in years if year > last_train_year]
    return train, val
