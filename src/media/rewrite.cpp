#include "media/rewrite.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <set>

#include "dsp/full_scale.h"
#include "media/output.h"

namespace leeward::media {
namespace {

/// One audio track's way from packets to packets.
class Track {
public:
    Track(const Input& input, const AVStream& stream, Output& output, Output* removed,
          Encoder::Sink sink)
        : index_(stream.index),
          decoder_(input, stream),
          encoder_(output.add_audio(stream, decoder_)),
          sink_([this, sink = std::move(sink)](Packet packet) { sink(label(std::move(packet))); }) {
        if (removed != nullptr) {
            removed_encoder_ = &removed->add_audio(stream, decoder_);
            removed_sink_ = [this, removed](Packet packet) {
                removed->write(label(std::move(packet)));
            };
        }
    }

    void start(std::size_t number, const MakeProcessor& make_processor) {
        processor_ = make_processor(
            {number, decoder_.format(), encoder_.integer_bits() > 0},
            [this](const Stretch& stretch) { encode(stretch.input, stretch.output); });
    }

    /// Null ends the track.
    void feed(const AVPacket* packet) {
        decoder_.decode(packet, [this](ConstMatrixView audio) { processor_->push(audio); });
        if (packet == nullptr) {
            processor_->finish();
            encoder_.finish(sink_);
            if (removed_encoder_ != nullptr) {
                removed_encoder_->finish(removed_sink_);
            }
        }
    }

private:
    Packet label(Packet packet) const {
        packet->stream_index = index_;
        return packet;
    }

    void encode(ConstMatrixView input, MatrixView output) {
        if (const int bits = encoder_.integer_bits(); bits > 0) {
            for (std::size_t channel = 0; channel < input.rows; ++channel) {
                fit_to_integers(input[channel], output[channel], bits);
            }
        }
        if (removed_encoder_ != nullptr) {
            // What integers cannot hold stays in the output, so that the two still add up.
            const int bits = removed_encoder_->integer_bits();
            const float most =
                bits > 0 ? 1 - std::ldexp(1.0F, 1 - bits) : std::numeric_limits<float>::max();
            Matrix removed(input.rows, input.columns);
            for (std::size_t channel = 0; channel < input.rows; ++channel) {
                for (std::size_t i = 0; i < input.columns; ++i) {
                    const float difference = input[channel][i] - output[channel][i];
                    removed[channel][i] = std::clamp(difference, -most, most);
                    output[channel][i] += difference - removed[channel][i];
                }
            }
            removed_encoder_->encode(removed.view(), removed_sink_);
        }
        encoder_.encode(output, sink_);
    }

    int index_;
    Decoder decoder_;
    Encoder& encoder_;
    Encoder::Sink sink_;
    Encoder* removed_encoder_ = nullptr;
    Encoder::Sink removed_sink_;
    std::unique_ptr<AudioProcessor> processor_;
};

/// One pass over the input, which gives the output's packets for some of its streams.
///
/// Processing holds audio back by many seconds. So that the picture need not wait in memory, each
/// audio track of a file has a pass of its own, and the passes are merged in order of time.
struct Pass {
    explicit Pass(Input& source) : input(source) {}

    /// The next packet, which stays in `ready`; null at the end.
    const AVPacket* peek() {
        while (ready.empty() && !ended) {
            Packet packet = input.read();
            if (!packet) {
                ended = true;
                for (auto& [index, track] : tracks) {
                    track.feed(nullptr);
                }
            } else if (const auto track = tracks.find(packet->stream_index);
                       track != tracks.end()) {
                track->second.feed(packet.get());
            } else if (copied.contains(packet->stream_index)) {
                packet->time_base = input.format().streams[packet->stream_index]->time_base;
                ready.push_back(std::move(packet));
            }
        }
        return ready.empty() ? nullptr : ready.front().get();
    }

    Input& input;
    std::set<int> copied;
    std::deque<Packet> ready;
    std::map<int, Track> tracks;
    bool ended = false;
};

/// A packet with no time is due at once.
double due_seconds(const AVPacket& packet) {
    return packet.dts == AV_NOPTS_VALUE
               ? -std::numeric_limits<double>::infinity()
               : static_cast<double>(packet.dts) * av_q2d(packet.time_base);
}

void merge(std::deque<Pass>& passes, Output& output, const io::Observer& observer) {
    for (;;) {
        Pass* next = nullptr;
        for (Pass& pass : passes) {
            const AVPacket* packet = pass.peek();
            if (packet != nullptr &&
                (next == nullptr || due_seconds(*packet) < due_seconds(*next->peek()))) {
                next = &pass;
            }
        }
        if (next == nullptr) {
            return;
        }
        output.write(std::move(next->ready.front()));
        next->ready.pop_front();
        observer.progress(passes.back().input.progress());
    }
}

}  // namespace

Written rewrite_audio(const RewriteFiles& files, const MakeProcessor& make_processor,
                      const io::Observer& observer) {
    std::deque<Input> inputs;
    Input& input = inputs.emplace_back(files.input);
    std::unique_ptr<Output> output = make_spliced_output(input, files.output);
    if (!output) {
        output = make_muxed_output(input, files.output, Content::kEverything, observer.warn);
    }
    std::unique_ptr<Output> removed;
    if (files.removed != nullptr) {
        removed = make_muxed_output(input, *files.removed, Content::kResidue, observer.warn);
    }

    std::deque<Pass> passes;
    passes.emplace_back(input);
    const auto all = streams(input.format());
    const bool apart = input.is_file() && std::ranges::count_if(all, [](const AVStream* s) {
                                              return !is_cover(*s);
                                          }) > 1;
    std::size_t number = 0;
    for (const AVStream* stream : all) {
        if (is_audio(*stream)) {
            if (apart) {
                passes.emplace_back(inputs.emplace_back(files.input))
                    .input.keep_only(stream->index);
                input.ignore(stream->index);
            }
            Pass& pass = passes.back();
            const auto keep = [&pass](Packet packet) { pass.ready.push_back(std::move(packet)); };
            pass.tracks.try_emplace(stream->index, input, *stream, *output, removed.get(), keep)
                .first->second.start(number++, make_processor);
        } else if (output->add_copy(*stream)) {
            passes.front().copied.insert(stream->index);
        } else {
            input.ignore(stream->index);
        }
    }

    output->begin();
    if (removed) {
        removed->begin();
    }
    merge(passes, *output, observer);
    output->end();
    // The last chance to stop: Ctrl-C also ends a pipe, which looks like its end.
    observer.progress(1);
    if (removed) {
        removed->end();
    }
    return Written::kNewSound;
}

}  // namespace leeward::media
