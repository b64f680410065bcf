def interpolation_split(years, step):
    tr=[];va=[]
    for i in range(len(years)):
        r=len([o for o in years if o<years[i]])
        print(years[i],"rank",r)
        if r!=0 and r%step==0 and years[i]!=max(years): va.append(i)
        else: tr.append(i)
    assert len(va)>0
    return tr,va
