#include "textflag.h"

// Each routine is a macro, which is expanded for lanes of 32 bits and of 64. vectors.go says what they do.

#define RECODE(loop, BROADCAST, ADD, GREATER) \
	BROADCAST 0(AX), Y1  \
	BROADCAST 8(AX), Y2  \
	BROADCAST 16(AX), Y3 \
	VPXOR     Y4, Y4, Y4 \
loop:                    \
	ADD       (SI), Y1, Y0 \
	GREATER   Y0, Y4, Y5 \
	VPAND     Y2, Y5, Y5 \
	VPXOR     Y5, Y0, Y0 \
	ADD       Y3, Y0, Y0 \
	VMOVDQU   Y0, (DI)   \
	ADDQ      $32, SI    \
	ADDQ      $32, DI    \
	SUBQ      $32, CX    \
	JNZ       loop       \
	VZEROUPPER           \
	RET

// func recodeAVX2(to, from unsafe.Pointer, size int, r *recoding, wide bool)
TEXT ·recodeAVX2(SB), NOSPLIT, $0-33
	MOVQ to+0(FP), DI
	MOVQ from+8(FP), SI
	MOVQ size+16(FP), CX
	MOVQ r+24(FP), AX
	CMPB wide+32(FP), $0
	JNE  wide
	RECODE(loop32, VPBROADCASTD, VPADDD, VPCMPGTD)

wide:
	RECODE(loop64, VPBROADCASTQ, VPADDQ, VPCMPGTQ)

// SPLIT_LOAD puts the lanes below the pivot in Y0 first, and counts their 32-bit parts.
#define SPLIT_LOAD(GREATER, keys, count) \
	VMOVDQU   (SI), keys         \
	ADDQ      DX, SI             \
	GREATER   keys, Y0, Y5       \
	VMOVMSKPS Y5, count          \
	VPMOVZXBD (AX)(count*8), Y5  \
	VPERMD    keys, Y5, keys     \
	POPCNTL   count, count

// SPLIT_STORE writes all lanes at both ends of the gap, and keeps at each those that belong there.
#define SPLIT_STORE(keys, count) \
	VMOVDQU keys, (DI)           \
	VMOVDQU keys, (BX)           \
	LEAQ    (DI)(count*4), DI    \
	LEAQ    -32(BX)(count*4), BX

// The loads of four vectors come first, since some processors let no load pass a store whose address is unknown.
#define SPLIT(loop, GREATER) \
loop:                            \
	SPLIT_LOAD(GREATER, Y1, R8)  \
	SPLIT_LOAD(GREATER, Y2, R9)  \
	SPLIT_LOAD(GREATER, Y3, R10) \
	SPLIT_LOAD(GREATER, Y4, R11) \
	SPLIT_STORE(Y1, R8)          \
	SPLIT_STORE(Y2, R9)          \
	SPLIT_STORE(Y3, R10)         \
	SPLIT_STORE(Y4, R11)         \
	SUBQ $128, CX                \
	JNZ  loop

// func splitAVX2(left, right, from unsafe.Pointer, step, size int, pivot int64, orders *[256][8]uint8, wide bool) (below int)
TEXT ·splitAVX2(SB), NOSPLIT, $0-72
	MOVQ         left+0(FP), DI
	MOVQ         right+8(FP), BX
	MOVQ         from+16(FP), SI
	MOVQ         step+24(FP), DX
	MOVQ         size+32(FP), CX
	MOVQ         orders+48(FP), AX
	VPBROADCASTQ pivot+40(FP), Y0
	CMPB         wide+56(FP), $0
	JNE          loop64
	VPBROADCASTD X0, Y0
	SPLIT(loop32, VPCMPGTD)
	JMP          done
	SPLIT(loop64, VPCMPGTQ)

done:
	SUBQ left+0(FP), DI
	MOVQ DI, below+64(FP)
	VZEROUPPER
	RET

#define ORDER32(a, b, low, high) \
	VPMINSD a, b, low \
	VPMAXSD a, b, high

#define ORDER64(a, b, low, high) \
	VPCMPGTQ  b, a, Y8      \
	VBLENDVPD Y8, b, a, low \
	VBLENDVPD Y8, a, b, high

#define SORT_FOURS(loop, ORDER) \
loop:                          \
	MOVWLZX 0(SI), AX          \
	MOVWLZX 2(SI), BX          \
	MOVWLZX 4(SI), R8          \
	MOVWLZX 6(SI), DX          \
	VMOVDQU (DI)(AX*1), Y0     \
	VMOVDQU (DI)(BX*1), Y1     \
	VMOVDQU (DI)(R8*1), Y2     \
	VMOVDQU (DI)(DX*1), Y3     \
	ORDER(Y0, Y1, Y4, Y5)      \
	ORDER(Y2, Y3, Y6, Y7)      \
	ORDER(Y4, Y6, Y0, Y1)      \
	ORDER(Y5, Y7, Y2, Y3)      \
	ORDER(Y1, Y2, Y4, Y5)      \
	VMOVDQU Y0, (DI)(AX*1)     \
	VMOVDQU Y4, (DI)(BX*1)     \
	VMOVDQU Y5, (DI)(R8*1)     \
	VMOVDQU Y3, (DI)(DX*1)     \
	ADDQ    $8, SI             \
	DECQ    CX                 \
	JNZ     loop               \
	VZEROUPPER                 \
	RET

// func sortFoursAVX2(vectors unsafe.Pointer, fours []four, wide bool)
TEXT ·sortFoursAVX2(SB), NOSPLIT, $0-33
	MOVQ vectors+0(FP), DI
	MOVQ fours_base+8(FP), SI
	MOVQ fours_len+16(FP), CX
	CMPB wide+32(FP), $0
	JNE  loop64
	SORT_FOURS(loop32, ORDER32)
	SORT_FOURS(loop64, ORDER64)

// A tile is read at AX, in rows R8 apart, and written at BX, in rows R9 apart. R10 and R11 are three times those.
#define TILE32 \
	LEAQ        (AX)(R8*4), R13          \
	VMOVDQU     (AX), X0                 \
	VMOVDQU     (AX)(R8*1), X1           \
	VMOVDQU     (AX)(R8*2), X2           \
	VMOVDQU     (AX)(R10*1), X3          \
	VINSERTI128 $1, (R13), Y0, Y0        \
	VINSERTI128 $1, (R13)(R8*1), Y1, Y1  \
	VINSERTI128 $1, (R13)(R8*2), Y2, Y2  \
	VINSERTI128 $1, (R13)(R10*1), Y3, Y3 \
	VPUNPCKLDQ  Y1, Y0, Y4               \
	VPUNPCKHDQ  Y1, Y0, Y5               \
	VPUNPCKLDQ  Y3, Y2, Y6               \
	VPUNPCKHDQ  Y3, Y2, Y7               \
	VPUNPCKLQDQ Y6, Y4, Y0               \
	VPUNPCKHQDQ Y6, Y4, Y1               \
	VPUNPCKLQDQ Y7, Y5, Y2               \
	VPUNPCKHQDQ Y7, Y5, Y3               \
	VMOVDQU     Y0, (BX)                 \
	VMOVDQU     Y1, (BX)(R9*1)           \
	VMOVDQU     Y2, (BX)(R9*2)           \
	VMOVDQU     Y3, (BX)(R11*1)          \
	LEAQ        (BX)(R9*4), BX

#define TILE64 \
	VMOVDQU     (AX), X0                \
	VMOVDQU     (AX)(R8*1), X1          \
	VINSERTI128 $1, (AX)(R8*2), Y0, Y0  \
	VINSERTI128 $1, (AX)(R10*1), Y1, Y1 \
	VPUNPCKLQDQ Y1, Y0, Y2              \
	VPUNPCKHQDQ Y1, Y0, Y3              \
	VMOVDQU     Y2, (BX)                \
	VMOVDQU     Y3, (BX)(R9*1)          \
	LEAQ        (BX)(R9*2), BX

#define TRANSPOSE(band, tile, TILE, lanes) \
band:                        \
	MOVQ SI, AX              \
	MOVQ DI, BX              \
	MOVQ R12, DX             \
tile:                        \
	TILE                     \
	ADDQ $16, AX             \
	SUBQ $16, DX             \
	JNZ  tile                \
	LEAQ (SI)(R8*lanes), SI  \
	ADDQ $32, DI             \
	DECQ CX                  \
	JNZ  band                \
	VZEROUPPER               \
	RET

// func transposeAVX2(to unsafe.Pointer, toPitch int, from unsafe.Pointer, fromPitch, bands, width int, wide bool)
TEXT ·transposeAVX2(SB), NOSPLIT, $0-49
	MOVQ to+0(FP), DI
	MOVQ toPitch+8(FP), R9
	MOVQ from+16(FP), SI
	MOVQ fromPitch+24(FP), R8
	MOVQ bands+32(FP), CX
	MOVQ width+40(FP), R12
	LEAQ (R8)(R8*2), R10
	LEAQ (R9)(R9*2), R11
	CMPB wide+48(FP), $0
	JNE  band64
	TRANSPOSE(band32, tile32, TILE32, 8)
	TRANSPOSE(band64, tile64, TILE64, 4)
