// Compiles one entry of a compute shader with FXC, with the flags that wgpu gives, and prints the seconds that it took.
//
//     compile.exe D3DCOMPILER_47.DLL FILE ENTRY

#include <d3dcompiler.h>
#include <stdio.h>
#include <windows.h>

int main(int count, char **arguments) {
    static char text[1 << 22];
    HMODULE library = count == 4 ? LoadLibraryA(arguments[1]) : NULL;
    FILE *file = library ? fopen(arguments[2], "rb") : NULL;
    if (!file) return 2;
    size_t length = fread(text, 1, sizeof text, file);
    pD3DCompile compile = (pD3DCompile)GetProcAddress(library, "D3DCompile");
    ID3DBlob *code = NULL, *errors = NULL;
    DWORD start = GetTickCount();
    UINT flags = D3DCOMPILE_ENABLE_STRICTNESS;
    if (FAILED(compile(text, length, NULL, NULL, NULL, arguments[3], "cs_5_1", flags, 0, &code, &errors))) {
        if (errors) fputs(errors->lpVtbl->GetBufferPointer(errors), stderr);
        return 1;
    }
    printf("%f\n", (GetTickCount() - start) / 1000.0);
    return 0;
}
