/* Leeward's C interface: takes wind out of audio. Samples are floats, with full scale at 1. */
#ifndef LEEWARD_LEEWARD_H
#define LEEWARD_LEEWARD_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef enum leeward_control {
    LEEWARD_STRENGTH, /* 0 to 1, and 1 at first: the share of the wind that is taken out */
    LEEWARD_LIMIT,    /* 0 to 100 dB: the most that anything is turned down. 100 is no limit */
    LEEWARD_LISTEN_TO_REMOVED /* 0 or 1: play what is taken out instead */
} leeward_control;

typedef struct leeward_stream leeward_stream;

const char* leeward_version(void);

/* Why this thread's last failed call failed. */
const char* leeward_error(void);

/* A causal stream, for live audio. NULL on failure. */
leeward_stream* leeward_stream_create(int sample_rate, size_t channels);
void leeward_stream_destroy(leeward_stream* stream);

/* The output's delay in frames: 40 ms or less. */
size_t leeward_stream_latency(const leeward_stream* stream);

/* The next three never allocate or lock. Inputs and outputs may be the same memory, and any number
   of frames gives the same result. A control may be set from any thread, and glides to its value.
 */
void leeward_stream_set(leeward_stream* stream, leeward_control control, float value);
void leeward_stream_process(leeward_stream* stream, const float* const* inputs,
                            float* const* outputs, size_t frames);
void leeward_stream_process_interleaved(leeward_stream* stream, const float* input, float* output,
                                        size_t frames);

/* Cleans a whole interleaved recording in place, with look-ahead and on all cores, as the command
   does. Returns 0, or -1 on failure, and then the samples are as they were. */
int leeward_clean(float* samples, size_t frames, size_t channels, int sample_rate, float strength,
                  float limit_db);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
