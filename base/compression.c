#include "base/compression.h"

#include "base/append.h"

#include <lz4.h>

/* No byte of LZ4 stands for more than this many. */
enum { HIGHEST_RATIO = 255 };

G_STATIC_ASSERT(MOST_COMPRESSED <= LZ4_MAX_INPUT_SIZE);

static int compress_block(const char *bytes, int length, const GString *model, char *block,
                          int room)
{
    if (!model)
        return LZ4_compress_default(bytes, block, length, room);
    LZ4_stream_t stream;
    LZ4_loadDict(LZ4_initStream(&stream, sizeof stream), model->str, (int)model->len);
    return LZ4_compress_fast_continue(&stream, bytes, block, length, room, 1);
}

void compress_append(GString *out, const char *bytes, size_t length, const GString *model)
{
    g_assert(length <= MOST_COMPRESSED);
    guint32 stated = GUINT32_TO_LE(length);
    int room = LZ4_compressBound((int)length);
    char *block = mempcpy(append_begin(out, sizeof stated + room), &stated, sizeof stated);
    append_end(out, block + compress_block(bytes, (int)length, model, block, room));
}

bool decompress_append(GString *out, const char *compressed, size_t size, const GString *model)
{
    guint32 stated;
    if (size <= sizeof stated || size > G_MAXINT)
        return false;
    memcpy(&stated, compressed, sizeof stated);
    size_t length = GUINT32_FROM_LE(stated);
    if (length > MIN(HIGHEST_RATIO * size, MOST_COMPRESSED))
        return false;
    char *start = append_begin(out, length);
    bool is_sound = LZ4_decompress_safe_usingDict(
                        compressed + sizeof stated, start, (int)(size - sizeof stated), (int)length,
                        model ? model->str : NULL, model ? (int)model->len : 0) == (int)length;
    append_end(out, is_sound ? start + length : start);
    return is_sound;
}
