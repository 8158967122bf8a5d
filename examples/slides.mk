# Include this in a course's Makefile, or run: make -f slides.mk
OPTIMISERS := gd momentum adam
GDANIM_FLAGS ?= --quiet

clips: $(OPTIMISERS:%=out/%-beale.mp4) out/study.pdf

out/%-beale.mp4:
	gdanim render $* --surface beale --out $@ $(GDANIM_FLAGS)

# One page per step, for \includegraphics[page=N]. It is rebuilt when the data changes.
out/study.pdf: study.csv
	gdanim render gd --data $< --at 0,5,20,last --out $@ $(GDANIM_FLAGS)

.PHONY: clips
