# SPDX-License-Identifier: GPL-2.0
#
#   make [O=DIR]				build into DIR/lib and DIR/bin
#   make install [PREFIX=...] [DESTDIR=...]
#
# lib/*.c make librdmastat, cmd/*.c the rdmastat command, and each examples/NAME.c
# a program of its own. Only what lib/librdmastat.map names is exported.

VERSION := 1.0.0
SONAME := librdmastat.so.$(firstword $(subst ., ,$(VERSION)))

O ?= ../../build/tools
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
PKG_CONFIG ?= pkg-config
# Programs find the library beside their own directory. Empty for a distribution.
RPATH ?= -Wl,-rpath,'$$ORIGIN/../lib'
KHDR_INCLUDES ?= -idirafter ../../include/uapi

LIB_PACKAGES := libibverbs libmnl
CMD_PACKAGES := json-c ncursesw smartcols

CFLAGS ?= -O2 -g
override CFLAGS += -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers -fPIC -MD -MP
override CPPFLAGS += -D_GNU_SOURCE -Iinclude $(KHDR_INCLUDES) \
	$(shell $(PKG_CONFIG) --cflags $(LIB_PACKAGES) $(CMD_PACKAGES))

objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard $(1)/*.c))
libs = $(if $(1),$(shell $(PKG_CONFIG) --libs $(1)))

LIBRARY := $(O)/lib/librdmastat.so.$(VERSION)
COMMAND := $(O)/bin/rdmastat
EXAMPLES := $(patsubst examples/%.c,$(O)/bin/%,$(wildcard examples/*.c))

.PHONY: all install

all: $(LIBRARY) $(COMMAND) $(EXAMPLES)

$(O)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE.c) $< -o $@

$(LIBRARY): $(call objects,lib) lib/librdmastat.map
	@mkdir -p $(@D)
	$(CC) -shared $(LDFLAGS) -Wl,-soname,$(SONAME),--no-undefined \
		-Wl,--version-script,$(filter %.map,$^) $(filter %.o,$^) \
		$(call libs,$(LIB_PACKAGES)) -o $@
	ln -sf $(@F) $(@D)/$(SONAME)
	ln -sf $(SONAME) $(@D)/librdmastat.so

$(O)/bin/rdmastat: $(call objects,cmd) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $(RPATH) $^ $(call libs,$(CMD_PACKAGES)) -o $@

$(EXAMPLES): $(O)/bin/%: $(O)/obj/examples/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $(RPATH) $^ $(call libs,libibverbs) -o $@

# A manual page is installed under every name in its NAME line.
install: $(LIBRARY) $(COMMAND)
	install -Dm644 -t $(DESTDIR)$(LIBDIR) $(LIBRARY)
	cp -P $(O)/lib/$(SONAME) $(O)/lib/librdmastat.so $(DESTDIR)$(LIBDIR)
	install -Dm644 -t $(DESTDIR)$(INCLUDEDIR) include/*.h
	install -Dm644 -t $(DESTDIR)$(INCLUDEDIR)/rdma ../../include/uapi/rdma/rdmastat.h
	sed -e '/^#/d' -e 's|@VERSION@|$(VERSION)|' -e 's|@LIBDIR@|$(LIBDIR)|' \
		-e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' lib/librdmastat.pc.in |		\
		install -Dm644 /dev/stdin $(DESTDIR)$(LIBDIR)/pkgconfig/librdmastat.pc
	set -e; for page in $(notdir $(wildcard man/*.[1-8])); do			\
		section=$${page##*.}; dir=$(DESTDIR)$(MANDIR)/man$$section;		\
		install -Dm644 -t $$dir man/$$page;					\
		for name in $$(sed -n '/^\.SH NAME/{n;s/ \\-.*//;s/,//g;p}' man/$$page); do \
			[ $$name.$$section = $$page ] || ln -sf $$page $$dir/$$name.$$section; \
		done;									\
	done
	install -D -t $(DESTDIR)$(BINDIR) $(COMMAND)
	install -Dm644 share/rdmastat.bash $(DESTDIR)$(DATADIR)/bash-completion/completions/rdmastat
	install -Dm644 -t $(DESTDIR)$(DATADIR)/rdmastat share/alerts.yml

-include $(wildcard $(O)/obj/*/*.d)
