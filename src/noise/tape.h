#pragma once

#include <algorithm>
#include <memory>

#include "dsp/storage.h"
#include "noise/noise_source.h"

namespace leeward {

/// Keeps a noise as it is made, so that it can be played again at little cost.
class Tape {
public:
    Tape(std::unique_ptr<NoiseSource> source, std::unique_ptr<Storage> storage)
        : source_(std::move(source)), storage_(std::move(storage)) {}

    /// From the start. One player at a time may render.
    static std::unique_ptr<NoiseSource> play(std::shared_ptr<Tape> tape) {
        return std::make_unique<Player>(std::move(tape));
    }

private:
    class Player final : public NoiseSource {
    public:
        explicit Player(std::shared_ptr<Tape> tape) : tape_(std::move(tape)) {}

        void render(std::span<float> samples) override {
            tape_->fill(position_, samples);
            position_ += samples.size();
        }

    private:
        std::shared_ptr<Tape> tape_;
        std::size_t position_ = 0;
    };

    void fill(std::size_t position, std::span<float> samples) {
        const std::size_t known = std::min(samples.size(), length_ - position);
        storage_->read(position * sizeof(float), std::as_writable_bytes(samples.first(known)));
        const std::span<float> fresh = samples.subspan(known);
        source_->render(fresh);
        storage_->write(length_ * sizeof(float), std::as_bytes(fresh));
        length_ += fresh.size();
    }

    std::unique_ptr<NoiseSource> source_;
    std::unique_ptr<Storage> storage_;
    std::size_t length_ = 0;  ///< In samples.
};

}  // namespace leeward
