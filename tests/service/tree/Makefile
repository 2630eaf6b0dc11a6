.PHONY: test clean
FLAGS := -q

test:
	cd backend && pytest $(FLAGS)

clean:
	rm -f orders.tgz
