"""What LLVM's output expects of a C library, as LLVM code. It turns some loops into these calls."""

RUNTIME = """
@_fltused = hidden global i32 0  ; Windows' linker wants it of any code that uses floats

define hidden ptr @memset(ptr %to, i32 %value, i64 %size) {
start:
  %byte = trunc i32 %value to i8
  %first = insertelement <16 x i8> poison, i8 %byte, i32 0
  %bytes = shufflevector <16 x i8> %first, <16 x i8> poison, <16 x i32> zeroinitializer
  br label %next
next:
  %left = phi i64 [%size, %start], [%less_16, %wide], [%less_1, %narrow]
  %many = icmp uge i64 %left, 16
  br i1 %many, label %wide, label %few
wide:
  %less_16 = sub i64 %left, 16
  %block = getelementptr i8, ptr %to, i64 %less_16
  store <16 x i8> %bytes, ptr %block, align 1
  br label %next
few:
  %none = icmp eq i64 %left, 0
  br i1 %none, label %done, label %narrow
narrow:
  %less_1 = sub i64 %left, 1
  %place = getelementptr i8, ptr %to, i64 %less_1
  store i8 %byte, ptr %place
  br label %next
done:
  ret ptr %to
}

define hidden ptr @memmove(ptr %to, ptr %from, i64 %size) {
start:
  %forward = icmp ult ptr %to, %from
  br label %next
next:
  %left = phi i64 [%size, %start], [%less_16, %wide], [%less_1, %narrow]
  %copied = sub i64 %size, %left
  %many = icmp uge i64 %left, 16
  br i1 %many, label %wide, label %few
wide:
  %less_16 = sub i64 %left, 16
  %offset = select i1 %forward, i64 %copied, i64 %less_16
  %old_block = getelementptr i8, ptr %from, i64 %offset
  %new_block = getelementptr i8, ptr %to, i64 %offset
  %bytes = load <16 x i8>, ptr %old_block, align 1
  store <16 x i8> %bytes, ptr %new_block, align 1
  br label %next
few:
  %none = icmp eq i64 %left, 0
  br i1 %none, label %done, label %narrow
narrow:
  %less_1 = sub i64 %left, 1
  %index = select i1 %forward, i64 %copied, i64 %less_1
  %old_place = getelementptr i8, ptr %from, i64 %index
  %new_place = getelementptr i8, ptr %to, i64 %index
  %byte = load i8, ptr %old_place
  store i8 %byte, ptr %new_place
  br label %next
done:
  ret ptr %to
}

@memcpy = hidden alias ptr (ptr, ptr, i64), ptr @memmove
"""
