#include <algorithm>
#include <optional>
#include <vector>

#include "media/format_choice.h"
#include "media/output.h"

namespace leeward::media {
namespace {

class SplicedOutput final : public Output {
public:
    SplicedOutput(const Input& input, const io::PendingFile& file) : input_(input), file_(file) {}

    Encoder& add_audio(const AVStream& stream, const Decoder& decoder) override {
        return encoder_.emplace(
            decoder, Encoder::Target{.path = file_.path(), .codec = stream.codecpar->codec_id});
    }

    bool add_copy(const AVStream& /*stream*/) override { return false; }  // it is among the bytes

    void begin() override {
        original_ = open_io(input_.path(), AVIO_FLAG_READ, input_.path());
        io_ = open_io(file_.scratch(), AVIO_FLAG_WRITE, file_.path());
    }

    void write(Packet packet) override {
        if (samples_end_ == 0) {
            samples_end_ = input_.first_audio_position();
            copy_until(samples_end_);
        }
        avio_write(io_.get(), packet->data, packet->size);
        samples_end_ += packet->size;
        check(io_->error, file_.path(), "cannot be written");
    }

    void end() override {
        avio_seek(original_.get(), samples_end_, SEEK_SET);
        copy_until(avio_size(original_.get()));
        close_io(std::move(io_), file_.path());
    }

private:
    void copy_until(std::int64_t end) {
        std::vector<unsigned char> bytes(65536);
        while (avio_tell(original_.get()) < end) {
            const auto wanted =
                static_cast<int>(std::min(std::ssize(bytes), end - avio_tell(original_.get())));
            const int count = check(avio_read(original_.get(), bytes.data(), wanted), input_.path(),
                                    "cannot be read");
            avio_write(io_.get(), bytes.data(), count);
        }
    }

    const Input& input_;
    const io::PendingFile& file_;
    std::optional<Encoder> encoder_;
    Owned<AVIOContext> original_;
    Owned<AVIOContext> io_;
    std::int64_t samples_end_ = 0;
};

}  // namespace

std::unique_ptr<Output> make_spliced_output(const Input& input, const io::PendingFile& file) {
    const AVCodecID codec = input.audio().front()->codecpar->codec_id;
    if (input.is_file() && keeps_format(input.path(), file.path()) && input.audio().size() == 1 &&
        is_one_of(*input.format().iformat, "wav,w64,aiff,caf,au,nistsphere") && is_pcm(codec) &&
        avcodec_find_encoder(codec) != nullptr) {
        return std::make_unique<SplicedOutput>(input, file);
    }
    return nullptr;
}

}  // namespace leeward::media
