/* The gateway's own pages under /archive. A program gets a line of text in the place of a fault's
 * page. */
#pragma once

#include "gateway/frontends/archive/html_rewriter.h"
#include "gateway/frontends/archive/request.h"
#include "gateway/resolver/kept_copies.h"

/* The form, and the sites whose copies the reader may see. */
void archive_page_send_home(exchange *exchange, const kept_site *sites);

/* It is the same for a copy that is closed to the reader as for one that does not exist. */
void archive_page_send_not_kept(exchange *exchange, const archive_request *request);

/* Logs the cause, which the reader is not shown. */
void archive_page_send_failure(exchange *exchange, const char *cause);

/* Writes the list of an address's versions, and begins the message. */
void archive_page_write_versions(exchange *exchange, kept_list copies);

/* Says what a copy is that cannot be shown as a page, and offers its file. */
void archive_page_send_file(exchange *exchange, const kept_copy *copy, unsigned status);

/* Gives the label and the notice for a kept page. */
copy_marks archive_page_marks(exchange *exchange, const kept_copy *copy);
