// Allocates with each form of new. A comment marks each line that tests look for.
#include <iostream>
#include <new>
#include <vector>

struct alignas(128) Wide {
    char bytes[256];
};

template <typename T> static inline __attribute__((always_inline)) T *used(T *block)
{
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

int main()
{
    delete used(new long);                  // SITE one
    delete[] used(new int[25]);             // SITE array
    delete used(new Wide);                  // SITE aligned
    delete used(new (std::nothrow) short);  // SITE nothrow
    std::vector<char> bytes(3000);          // SITE vector
    used(new char[555]);                    // SITE leak
    std::cout << static_cast<int>(*used(bytes.data())) << std::endl;
}
