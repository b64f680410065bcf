def extrapolation_split(years, last_train_year):
    train = (years <= last_train_year).nonzero()
    val = (years > last_train_year).nonzero()
    return train, val
