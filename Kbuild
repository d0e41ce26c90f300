# A board needs only the driver. The rest are for the guests.
riovc_modules ?= riovc
obj-m := $(riovc_modules:=.o)
