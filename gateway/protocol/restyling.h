/* Records in a user's schema. The reply is written with a gap for each, and the gaps are filled
 * once a worker has run the stylesheet. */
#pragma once

#include "gateway/protocol/sru_writer.h"

typedef struct restyling restyling;

/* The request lasts until the errand ends. */
restyling *restyling_new(const sru_request *request, const config *config);

/* Stands for sru_write_record_data(). `write` gives what the stylesheet reads. */
void restyling_add(restyling *restyling, xml_writer *xml, sru_content_fn *write,
                   const void *context);

/* Takes it over. Calls `done` when `reply` is whole, unless the errand is cancelled. */
errand *restyling_start(restyling *restyling, workers *workers, GString *reply, loop_fn *done,
                        void *context);
