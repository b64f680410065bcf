def extrapolation_split(years, last_train_year):
    a=[];b=[]
    for i,yr in enumerate(years):
        if yr>last_train_year:
            b.append(i); print(yr,"-> val")
        else:
            a.append(i); print(yr,"-> train")
    return a,b
