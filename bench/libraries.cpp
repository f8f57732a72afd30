// The candidates for the FFT and the matrix product, at the sizes that Leeward uses.

#include <benchmark/benchmark.h>
#include <cblas.h>
#include <fftw3.h>
#include <kiss_fftr.h>

#include <Eigen/Core>
#include <kissfft.hh>

extern "C" {
#include <libavutil/tx.h>
}

#include "dsp/kernels.h"
#include "nnsc/solver.h"

namespace leeward {
namespace {

/// The input and output of a real FFT.
struct Frame {
    explicit Frame(const benchmark::State& state) : size(static_cast<int>(state.range(0))) {
        Random random(0);
        samples = nnsc::random_matrix(1, static_cast<std::size_t>(size), random);
        spectrum = Array<std::complex<float>>(1, static_cast<std::size_t>(size));
    }

    int size;
    Matrix samples;
    Array<std::complex<float>> spectrum;
};

template <class Work>
void repeat(benchmark::State& state, Work work) {
    while (state.KeepRunning()) {
        work();
        benchmark::ClobberMemory();
    }
}

void fft_kiss(benchmark::State& state) {
    Frame frame(state);
    kiss_fftr_cfg plan = kiss_fftr_alloc(frame.size, 0, nullptr, nullptr);
    repeat(state, [&] {
        kiss_fftr(plan, frame.samples[0].data(),
                  reinterpret_cast<kiss_fft_cpx*>(frame.spectrum[0].data()));
    });
    kiss_fftr_free(plan);
}

void fft_kiss_header(benchmark::State& state) {
    Frame frame(state);
    const kissfft<float> plan(frame.samples.columns() / 2, false);
    repeat(state, [&] { plan.transform_real(frame.samples[0].data(), frame.spectrum[0].data()); });
}

void fft_ffmpeg(benchmark::State& state) {
    Frame frame(state);
    AVTXContext* plan = nullptr;
    av_tx_fn transform = nullptr;
    const float scale = 1;
    if (av_tx_init(&plan, &transform, AV_TX_FLOAT_RDFT, 0, frame.size, &scale, 0) < 0) {
        state.SkipWithError("no transform of this size");
        return;
    }
    repeat(state, [&] {
        transform(plan, frame.spectrum[0].data(), frame.samples[0].data(), sizeof(float));
    });
    av_tx_uninit(&plan);
}

void fft_fftw(benchmark::State& state) {
    Frame frame(state);
    fftwf_plan plan = fftwf_plan_dft_r2c_1d(
        frame.size, frame.samples[0].data(),
        reinterpret_cast<fftwf_complex*>(frame.spectrum[0].data()), FFTW_ESTIMATE);
    repeat(state, [&] { fftwf_execute(plan); });
    fftwf_destroy_plan(plan);
}

/// The solver's largest product: frames by bins by atoms.
struct Product {
    static constexpr int kRows = 96;
    static constexpr int kDepth = 257;
    static constexpr int kColumns = 64;

    Random random{0};
    Matrix a = nnsc::random_matrix(kRows, kDepth, random);
    Matrix b = nnsc::random_matrix(kDepth, kColumns, random);
    Matrix c{kRows, kColumns};
};

void product_highway(benchmark::State& state) {
    Product p;
    repeat(state, [&] { kernels::multiply(p.a.view(), p.b.view(), p.c.view()); });
}

void product_openblas(benchmark::State& state) {
    Product p;
    openblas_set_num_threads(1);
    state.SetLabel(openblas_get_corename());
    repeat(state, [&] {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, Product::kRows, Product::kColumns,
                    Product::kDepth, 1, p.a[0].data(), Product::kDepth, p.b[0].data(),
                    Product::kColumns, 0, p.c[0].data(), Product::kColumns);
    });
}

void product_eigen(benchmark::State& state) {
    const Eigen::MatrixXf a = Eigen::MatrixXf::Random(Product::kRows, Product::kDepth);
    const Eigen::MatrixXf b = Eigen::MatrixXf::Random(Product::kDepth, Product::kColumns);
    Eigen::MatrixXf c(Product::kRows, Product::kColumns);
    repeat(state, [&] { c.noalias() = a * b; });
}

/// The paper's window at 16 kHz, and the network's at 44.1 and 48 kHz.
void frame_sizes(benchmark::internal::Benchmark* benchmark) {
    benchmark->Arg(512)->Arg(1728)->Arg(1920);
}

BENCHMARK(fft_kiss)->Apply(frame_sizes);
BENCHMARK(fft_kiss_header)->Apply(frame_sizes);
BENCHMARK(fft_ffmpeg)->Apply(frame_sizes);
BENCHMARK(fft_fftw)->Apply(frame_sizes);
BENCHMARK(product_highway);
BENCHMARK(product_openblas);
BENCHMARK(product_eigen);

}  // namespace
}  // namespace leeward
