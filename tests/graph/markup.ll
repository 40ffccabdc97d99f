; Names that HTML, SVG, XML, DOT or a template would take for their own syntax.

define void @main() {
"<b>entry</b>":
  call void @"</script><script>document.title='run'</script>"()
  call void @"<img src=x onerror=document.title='run'>"()
  call void @"\22]; a -> b [label=\5CN &amp; $data ${x} <!--"()
  br label %"</text></svg><h1>"

"</text></svg><h1>":
  ret void ; </pre><script>document.title='run'</script>
}

declare void @"</script><script>document.title='run'</script>"()
declare void @"<img src=x onerror=document.title='run'>"()
declare void @"\22]; a -> b [label=\5CN &amp; $data ${x} <!--"()
