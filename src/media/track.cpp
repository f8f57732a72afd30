#include "media/track.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "dsp/full_scale.h"
#include "media/encoder_settings.h"

namespace leeward::media {

Track::Track(const Input& input, const AVStream& stream, Output& output, Muxer* removed,
             const io::Observer& observer)
    : output_(output), observer_(observer), decoder_(input, stream) {
    if (!output.keeps_calm_tracks()) {
        make_encoder();
    }
    if (removed != nullptr) {
        removed_encoder_ = std::make_unique<Encoder>(
            decoder_, removed->target(decoder_),
            [removed](Packet packet) { removed->write(std::move(packet)); });
    }
}

void Track::make_encoder() {
    encoder_ = std::make_unique<Encoder>(decoder_, output_.target(decoder_), [this](Packet packet) {
        output_.write(*encoder_, std::move(packet));
    });
    const AVCodecContext& old = decoder_.codec();
    if (old.codec_id == encoder_->codec().codec_id &&
        decoder_.format().sample_rate != encoder_->codec().sample_rate) {
        throw FileError(
            decoder_.input().path(),
            fmt::format("FFmpeg cannot write {} at {} Hz; choose another format, as in -o NAME.wav",
                        avcodec_get_name(old.codec_id), old.sample_rate));
    }
    const int bits = encoder_->integer_bits();
    if (old.codec_id == encoder_->codec().codec_id && is_lossless(old.codec_id) && bits > 0 &&
        bits < integer_depth(old)) {
        throw FileError(decoder_.input().path(),
                        fmt::format("FFmpeg cannot write {} at {} bits; choose another format, as "
                                    "in -o NAME.wav",
                                    avcodec_get_name(old.codec_id), integer_depth(old)));
    }
}

void Track::start(std::size_t number, const MakeProcessor& make_processor) {
    const int bits = encoder_ ? encoder_->integer_bits() : integer_depth(decoder_.codec());
    processor_ = make_processor({number, decoder_.format(), bits > 0},
                                [this](const Stretch& stretch) { take_processed(stretch); });
}

void Track::feed(const AVPacket* packet) {
    if (packet != nullptr) {
        output_.note(decoder_, *packet);
    }
    decoder_.decode(packet, [this](ConstMatrixView audio) { take_decoded(audio); });
    if (packet == nullptr) {
        processor_->finish();
        for (Encoder* encoder : {encoder_.get(), removed_encoder_.get()}) {
            if (encoder != nullptr) {
                encoder->finish();
            }
        }
    }
}

/// The processor starts where a player does, so that its times are the user's.
void Track::take_decoded(ConstMatrixView audio) {
    exact_.insert(exact_.end(), decoder_.exact().begin(), decoder_.exact().end());
    const auto hidden = static_cast<std::size_t>(std::clamp<std::int64_t>(
        decoder_.hidden_samples() - done_, 0, static_cast<std::int64_t>(audio.columns)));
    encode(audio.column_range(0, hidden), audio.column_range(0, hidden));
    processor_->push(audio.column_range(hidden, audio.columns - hidden));
}

void Track::take_processed(const Stretch& stretch) {
    if (!encoder_ && !stretch.unchanged && stretch.input.columns > 0) {
        make_encoder();
        catch_up();
    }
    // Floats round the largest 32-bit integers up to full scale, which is no reason to bend them.
    if (encoder_ && encoder_->integer_bits() > 0 && !(stretch.unchanged && encoder_->is_exact())) {
        for (std::size_t channel = 0; channel < stretch.input.rows; ++channel) {
            fit_to_integers(stretch.input[channel], stretch.output[channel],
                            encoder_->integer_bits());
        }
    }
    if (removed_encoder_) {
        write_removed(stretch);
    }
    encode(stretch.input, stretch.output);
}

/// Decodes again what was passed over as calm, and encodes it.
void Track::catch_up() {
    if (done_ == 0) {
        return;
    }
    Input input(decoder_.input().path(), decoder_.input().framing());
    input.keep_only(decoder_.stream().index);
    Decoder again(input, *input.format().streams[decoder_.stream().index]);
    auto left = static_cast<std::size_t>(done_);
    const auto encode_again = [&](ConstMatrixView audio) {
        const std::size_t count = std::min(left, audio.columns);
        left -= count;
        if (encoder_->is_exact()) {
            encoder_->encode(again.exact().first(count * audio.rows));
        } else {
            encoder_->encode(audio.column_range(0, count));
        }
    };
    while (left > 0) {
        const Packet packet = input.read();
        again.decode(packet.get(), encode_again);
        if (!packet && left > 0) {
            throw FileError(input.path(), "changed while it was being read");
        }
        observer_.progress(decoder_.input().bytes().progress());
    }
}

void Track::write_removed(const Stretch& stretch) {
    // What integers cannot hold stays in the output, so that the two still add up.
    const int bits = removed_encoder_->integer_bits();
    const float most =
        bits > 0 ? 1 - std::ldexp(1.0F, 1 - bits) : std::numeric_limits<float>::max();
    Matrix removed(stretch.input.rows, stretch.input.columns);
    for (std::size_t channel = 0; channel < removed.rows(); ++channel) {
        for (std::size_t i = 0; i < removed.columns(); ++i) {
            const float difference = stretch.input[channel][i] - stretch.output[channel][i];
            removed[channel][i] = std::clamp(difference, -most, most);
            stretch.output[channel][i] += difference - removed[channel][i];
        }
    }
    const std::int64_t padding = decoder_.timing().padding;
    const std::size_t audible =
        padding > 0 ? std::max<std::int64_t>(decoder_.samples() - padding - done_, 0)
                    : removed.columns();
    removed_encoder_->encode(removed.view().column_range(0, std::min(audible, removed.columns())));
}

void Track::encode(ConstMatrixView input, ConstMatrixView output) {
    const std::size_t held = decoder_.is_finer_than_float() ? input.rows * input.columns : 0;
    const auto held_end = exact_.begin() + static_cast<std::ptrdiff_t>(held);
    if (encoder_ && encoder_->is_exact()) {
        // A sample that comes back as it went in keeps the bits that its float lacks.
        std::vector<double> samples(exact_.begin(), held_end);
        for (std::size_t channel = 0; channel < input.rows; ++channel) {
            for (std::size_t i = 0; i < input.columns; ++i) {
                if (output[channel][i] != input[channel][i]) {
                    samples[i * input.rows + channel] = output[channel][i];
                }
            }
        }
        encoder_->encode(samples);
    } else if (encoder_) {
        encoder_->encode(output);
    }
    exact_.erase(exact_.begin(), held_end);
    done_ += static_cast<std::int64_t>(input.columns);
}

}  // namespace leeward::media
