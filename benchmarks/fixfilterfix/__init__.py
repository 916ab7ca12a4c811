"""The experiments of Fix-Filter-Fix's paper."""
