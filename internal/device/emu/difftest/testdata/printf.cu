// Each line is one call, so that a difference names its format. Left out are
// formats for which the driver prints whatever is in the host's registers.
#define SHOW(format, ...) printf("%s -> ", format); n = printf(format, ##__VA_ARGS__); printf(" (%d)\n", n);

extern "C" __global__ void print(const unsigned long long* in, unsigned long long* out) {
    int n;
    size_t eight = 8;
    double inf = __longlong_as_double(0x7ffull << 52), nan = __longlong_as_double(0x7ff8ull << 48);
    SHOW("text");
    SHOW("");
    SHOW("100%% %d", 1);
    SHOW("%i %i %i %i", eight, eight, eight, eight);
    SHOW("%zu", eight);
    SHOW("%y %d", 1, 2);
    SHOW("%5%|%d", 1);
    SHOW("end %");
    SHOW("%d %lld %d %f %c %ld", 1, -2ll, 3, 4.5, 'x', -6l);
    SHOW("%u %lu %llu", -1, -1l, -1ll);
    SHOW("%hd %hu %hx", 70000, -1, -2);
    SHOW("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%08.3d] [%.0d] [%-05d]", 42, 42, -42, 42, 42, 7, 7, 0, 7);
    SHOW("%x %X %#x %#X %#x %o %#o %#o %#010x %llx", 255, 255, 255, 255, 0, 8, 8, 0, 255, 1ull << 63);
    SHOW("%d %lld %+u", -2147483647 - 1, 1ull << 63, 3);
    SHOW("[%*d]", 5, 1);
    SHOW("[%*d]", -5, 1);
    SHOW("[%.*f]", 2, 1.0);
    SHOW("%f %.0f %.0f %#.0f %10.3f %-10.1f| %+010.2f %lf %f", 1.5f, 0.5, 1.5, 2.0, 3.14159, -0.05, 2.5, 1e15, -0.0);
    SHOW("%F %d", 1.5, 2);
    SHOW("%e %E %.0e %#.0e %12.2e %e", 12345.678, 1e-300, 25.0, 3.0, -1e100, 0.0);
    SHOW("%g %g %g %g %g %G %#g %.0g %.10g %g %g", 100000.0, 1e6, 1e-4, 1e-5, 0.0, 1.5e-10, 1.0, 25.0, 0.1f, 999999.5, 1234.5678);
    SHOW("%a %A %.1a %.0a %a %a %#a %012a %.15a", 1.0, 0.1, 1.97, 1.5, 0.0, 5e-324, 2.0, -3.0, 0.1);
    SHOW("%f %f %E %g %05f %+f %f", inf, -inf, inf, nan, inf, nan, __longlong_as_double(0xfff8ull << 48));
    SHOW("%.30f %f", 0.1, 1e60);
    SHOW("[%s] [%8s] [%-8s] [%.2s] [%s] [%05s]", "abc", "abc", "abc", "abc", "", "ab");
    SHOW("[%s] %d", (char*)0, 1);
    SHOW("[%c] [%3c] [%-3c] [%c]", 'a', 'b', 'c', 256 + 'd');
    SHOW("%p %p %12p", (void*)0x1234, (void*)0, (void*)0xab);
    SHOW("%d %d", 1.0, 2);
    SHOW("%f", 1, 0x40000000);
    SHOW("%ld", 1, 2);
    SHOW("%d", 1, 2, 3);
    SHOW("é %s", "ü");
    SHOW("%d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d",
         1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32);
}
