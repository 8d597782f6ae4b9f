AC_INIT([srugate], [0.2.0])
AC_CONFIG_SRCDIR([cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB

AC_PATH_PROG([SOAPCPP2], [soapcpp2])
AS_IF([test -z "$SOAPCPP2"], [AC_MSG_ERROR([soapcpp2 is missing; on Debian it is in the package gsoap])])
AC_PATH_PROG([MSGFMT], [msgfmt])
AS_IF([test -z "$MSGFMT"], [AC_MSG_ERROR([msgfmt is missing; on Debian it is in the package gettext])])

PKG_CHECK_MODULES([LIBRARIES], [glib-2.0 >= 2.70 gnutls >= 3.6 gumbo >= 0.10 hunspell icu-i18n
                                jansson >= 2.11 libarchive >= 3.4 libcrypt libcurl >= 7.87
                                libevent >= 2.1 libexslt liblz4 libmicrohttpd >= 0.9.71 libxml-2.0
                                libxslt opencc >= 1.1 sqlite3 >= 3.38 yaml-0.1 yaz >= 5 zlib])

AC_SEARCH_LIBS([sb_stemmer_new], [stemmer], [],
               [AC_MSG_ERROR([libstemmer is missing; on Debian it is in the package libstemmer-dev])])
AC_SEARCH_LIBS([log], [m])

dnl The folders of OpenCC's tables and of Hunspell's dictionaries.
PKG_CHECK_VAR([OPENCC_PREFIX], [opencc], [prefix])
AC_DEFINE_UNQUOTED([OPENCC_DATA], ["$OPENCC_PREFIX/share/opencc"])
PKG_CHECK_VAR([HUNSPELL_PREFIX], [hunspell], [prefix])
AC_DEFINE_UNQUOTED([HUNSPELL_DATA], ["$HUNSPELL_PREFIX/share/hunspell"])

PKG_CHECK_MODULES([GSOAP], [gsoap])

dnl OPTIONAL_LIBRARY(option, VARIABLE, pkg-config module) uses it if it is there, or as told.
AC_DEFUN([OPTIONAL_LIBRARY], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do not use $3])], [], [with_$1=check])
  AS_IF([test "$with_$1" != no],
        [PKG_CHECK_MODULES([$2], [$3], [with_$1=yes; AC_DEFINE([HAVE_$2], [1])],
                           [AS_IF([test "$with_$1" = yes], [AC_MSG_ERROR([$3 is missing])])])])
  AM_CONDITIONAL([WITH_$2], [test "$with_$1" = yes])])

OPTIONAL_LIBRARY([postgresql], [POSTGRES], [libpq])
OPTIONAL_LIBRARY([odbc], [ODBC], [odbc])
OPTIONAL_LIBRARY([redis], [REDIS], [hiredis])
OPTIONAL_LIBRARY([poppler], [POPPLER], [poppler-glib >= 20.09])
OPTIONAL_LIBRARY([gsf], [GSF], [libgsf-1])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [AC_SUBST([SANITIZERS], ["-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])])

AC_ARG_ENABLE([tsan], [AS_HELP_STRING([--enable-tsan], [build with ThreadSanitizer; needs clang])])
AS_IF([test "$enable_tsan" = yes], [SANITIZERS="-fsanitize=thread"])
AM_CONDITIONAL([WITH_TSAN], [test "$enable_tsan" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
