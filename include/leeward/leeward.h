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
    LEEWARD_LISTEN_TO_REMOVED, /* 0 or 1: play what is taken out instead */
    LEEWARD_SENSITIVITY        /* 0 to 1, and 0.5 at first: how readily a sound counts as wind */
} leeward_control;

typedef struct leeward_stream leeward_stream;

typedef struct leeward_gust {
    double start; /* in seconds */
    double end;
    double level_db; /* above 80 Hz, relative to the mean of all that is not wind */
} leeward_gust;

const char* leeward_version(void);

/* Why this thread's last failed call failed. */
const char* leeward_error(void);

/* A causal stream, for live audio. Its channels are cleaned together. NULL on failure. */
leeward_stream* leeward_stream_create(int sample_rate, size_t channels);
void leeward_stream_destroy(leeward_stream* stream);

/* The output's delay in frames: 40 ms or less. */
size_t leeward_stream_latency(const leeward_stream* stream);

/* The next five never allocate or lock. Inputs and outputs may be the same memory, and any number
   of frames gives the same result. A control may be set from any thread, and glides to its value.
 */
void leeward_stream_set(leeward_stream* stream, leeward_control control, float value);
void leeward_stream_process(leeward_stream* stream, const float* const* inputs,
                            float* const* outputs, size_t frames);
void leeward_stream_process_interleaved(leeward_stream* stream, const float* input, float* output,
                                        size_t frames);
/* 1 if the gate is open at the end of the output so far, and else 0. From any thread. */
int leeward_stream_hears_wind(const leeward_stream* stream);
/* Forgets the audio so far, and keeps the controls. */
void leeward_stream_reset(leeward_stream* stream);

/* Cleans a whole interleaved recording in place, with look-ahead and on all cores, as the command
   does. Returns 0, or -1 on failure, and then the samples are as they were. */
int leeward_clean(float* samples, size_t frames, size_t channels, int sample_rate, float strength,
                  float limit_db);

/* Finds the gusts in a whole interleaved recording, as the command does, and writes at most
   `capacity` of them. Returns how many there are, which may be more, or -1 on failure. */
ptrdiff_t leeward_detect(const float* samples, size_t frames, size_t channels, int sample_rate,
                         float sensitivity, leeward_gust* gusts, size_t capacity);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
