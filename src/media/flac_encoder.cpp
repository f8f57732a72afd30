#include "media/flac_encoder.h"

#include <FLAC/stream_encoder.h>

#include <algorithm>
#include <utility>

#include "splice/bytes.h"

namespace leeward::media {
namespace {

constexpr int kStreamInfoBytes = 34;

}  // namespace

struct FlacEncoder::State {
    AVCodecContext& codec;
    Path path;
    std::vector<Packet> packets;
    std::int64_t samples = 0;
    // Last, since deleting it may still write.
    std::unique_ptr<FLAC__StreamEncoder, void (*)(FLAC__StreamEncoder*)> encoder{
        FLAC__stream_encoder_new(), FLAC__stream_encoder_delete};

    void insist(bool succeeded) const {
        if (!succeeded) {
            throw FileError(path, "cannot be encoded as FLAC");
        }
    }

    void take(std::span<const std::uint8_t> bytes, std::uint32_t frame_samples) {
        if (frame_samples > 0) {
            Packet& packet = packets.emplace_back(
                make_packet({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
            packet->pts = packet->dts = std::exchange(samples, samples + frame_samples);
            packet->duration = frame_samples;
        } else if (bytes.size() == 4 + kStreamInfoBytes && (bytes[0] & 0x7FU) == 0) {
            std::ranges::copy(bytes.subspan(4), codec.extradata);
        }
    }

    /// What only the end can tell.
    void complete(const FLAC__StreamMetadata_StreamInfo& info) const {
        std::string block(reinterpret_cast<const char*>(codec.extradata), kStreamInfoBytes);
        splice::set_big(block, 4, 3, info.min_framesize);
        splice::set_big(block, 7, 3, info.max_framesize);
        splice::set_big(block, 10, 8, splice::big(block, 10, 8) | info.total_samples);
        std::ranges::copy(info.md5sum, block.begin() + 18);
        std::ranges::copy(block, codec.extradata);
    }
};

FlacEncoder::FlacEncoder(AVCodecContext& codec, Path path)
    : state_(std::make_unique<State>(State{codec, std::move(path)})) {
    codec.frame_size = codec.frame_size > 0 ? codec.frame_size : 4096;
    codec.extradata =
        static_cast<std::uint8_t*>(av_mallocz(kStreamInfoBytes + AV_INPUT_BUFFER_PADDING_SIZE));
    codec.extradata_size = kStreamInfoBytes;
    FLAC__StreamEncoder* encoder = state_->encoder.get();
    state_->insist(encoder != nullptr && codec.extradata != nullptr);
    FLAC__stream_encoder_set_streamable_subset(encoder, 0);
    FLAC__stream_encoder_set_channels(encoder, codec.ch_layout.nb_channels);
    FLAC__stream_encoder_set_bits_per_sample(encoder, codec.bits_per_raw_sample);
    FLAC__stream_encoder_set_sample_rate(encoder, codec.sample_rate);
    FLAC__stream_encoder_set_blocksize(encoder, codec.frame_size);
    const auto write = [](const FLAC__StreamEncoder*, const FLAC__byte* bytes, std::size_t size,
                          std::uint32_t samples, std::uint32_t, void* state) {
        try {
            static_cast<State*>(state)->take({bytes, size}, samples);
            return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
        } catch (const std::bad_alloc&) {
            return FLAC__STREAM_ENCODER_WRITE_STATUS_FATAL_ERROR;
        }
    };
    const auto complete = [](const FLAC__StreamEncoder*, const FLAC__StreamMetadata* metadata,
                             void* state) {
        static_cast<State*>(state)->complete(metadata->data.stream_info);
    };
    state_->insist(FLAC__stream_encoder_init_stream(encoder, write, nullptr, nullptr, complete,
                                                    state_.get()) ==
                   FLAC__STREAM_ENCODER_INIT_STATUS_OK);
}

FlacEncoder::~FlacEncoder() = default;

std::vector<Packet> FlacEncoder::encode(const AVFrame* frame) {
    FLAC__StreamEncoder* encoder = state_->encoder.get();
    if (frame == nullptr) {
        state_->insist(FLAC__stream_encoder_finish(encoder) != 0);
    } else {
        const auto* first = reinterpret_cast<const std::int32_t*>(frame->data[0]);
        std::vector<FLAC__int32> samples(
            first, first + std::ptrdiff_t{frame->nb_samples} * frame->ch_layout.nb_channels);
        for (FLAC__int32& sample : samples) {
            sample >>= 32 - state_->codec.bits_per_raw_sample;
        }
        state_->insist(FLAC__stream_encoder_process_interleaved(encoder, samples.data(),
                                                                frame->nb_samples) != 0);
    }
    return std::exchange(state_->packets, {});
}

}  // namespace leeward::media
